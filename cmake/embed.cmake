# Writes to OUTPUT the table that codegen/runtime_files.h declares, from the C files in FOLDER.

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*.h ${FOLDER}/*.c)
set(rows "")
foreach(name ${names})
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${hex}")
  string(APPEND rows "    {\"${name}\", \"${text}\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"codegen/runtime_files.h\"

const frit_runtime_file frit_runtime_files[] = {
${rows}    {0},
};
")
