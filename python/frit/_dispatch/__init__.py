"""The policy around ext/dispatch: what a miss does, and the settings that watch each call."""
