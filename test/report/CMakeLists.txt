spvfold_add_test(report SOURCES report_test.cpp DEPENDS spvfold_test_baking)
