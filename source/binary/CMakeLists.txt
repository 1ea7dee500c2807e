spvfold_add_layer(binary
  SOURCES capabilities.cpp debug_reader.cpp debug_writer.cpp decoder.cpp emitter.cpp framing.cpp
          function_writer.cpp reader.cpp structure.cpp writer.cpp
  DEPENDS spvfold_ir)
