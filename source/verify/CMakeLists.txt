spvfold_add_layer(verify
  SOURCES batch_kernels.cpp comparison.cpp describe.cpp difference.cpp emitter.cpp formulas.cpp
          inputs.cpp kernel_plan.cpp lower.cpp lower_cooperative.cpp lower_flow.cpp
          lower_globals.cpp lower_group.cpp lower_image.cpp lower_memory.cpp
          lower_pointer.cpp lower_rays.cpp lower_stages.cpp machine.cpp machine_device.cpp
          machine_memory.cpp memory.cpp module.cpp program.cpp specialization.cpp types.cpp
          verify.cpp
  DEPENDS spvfold_preshader hwy::hwy spvfold::sleef)
