spvfold_add_layer(verify
  SOURCES batch_kernels.cpp comparison.cpp describe.cpp difference.cpp emitter.cpp formulas.cpp
          inputs.cpp kernel_plan.cpp lower.cpp lower_cooperative.cpp lower_flow.cpp
          lower_globals.cpp lower_group.cpp lower_image.cpp lower_memory.cpp
          lower_pointer.cpp machine.cpp
          machine_memory.cpp memory.cpp module.cpp program.cpp specialization.cpp types.cpp
          verify.cpp
  DEPENDS spvfold_eval spvfold_kernels spvfold_grammar hwy::hwy spvfold::sleef)
