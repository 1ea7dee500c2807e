# cmake -DOUTPUT=page_parts.inc -P embed.cmake
# Writes the files of the page as arrays of C++, since MSVC limits the length of a string.

file(READ page.html Html)
file(READ page.css Css)
# A page on disk can import nothing, so its modules become one.
set(Js "")
foreach(module common overview shader page)
  file(READ "${module}.js" code)
  string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" code "${code}")
  string(APPEND Js "${code}")
endforeach()

set(text "")
foreach(part Html Css Js)
  string(HEX "${${part}}" hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(APPEND text "constexpr char kPage${part}[] = {${bytes} 0};\n")
endforeach()
file(WRITE "${OUTPUT}" "${text}")
