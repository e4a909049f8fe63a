# Both row kernels share a unit's DSP slices: see the budget in docs/fpga.md.
config_op fmul -impl fulldsp
config_op fadd -impl fabric
config_op fsub -impl fabric
