"""Random programs, compared with NumPy. For a long run: `cd tests && python -m programs --help`."""
