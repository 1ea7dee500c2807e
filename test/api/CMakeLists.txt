if(NOT TARGET spvfold)
  return()
endif()

# Through the public library, so that a shared build shows a missing export.
spvfold_add_test(c_api SOURCES c_api_test.cpp DEPENDS spvfold::spvfold spvfold_test_support)
