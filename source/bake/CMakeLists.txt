spvfold_add_layer(bake
  SOURCES bake_constants.cpp bake_members.cpp baked_sizes.cpp baked_value.cpp catalog.cpp
          code_key.cpp json.cpp resolve.cpp sample.cpp scalars.cpp unknown_names.cpp
          variants.cpp
  DEPENDS spvfold_binary spvfold_passes nlohmann_json::nlohmann_json)
