# The flags for each instruction set. Code that includes simd.h is compiled once with each.
isas = {'portable': ['-DSIMD_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  # With 32 registers, GCC can interleave long chains such as an exponential's. With 16 it spills.
  interleaving = cc.get_supported_arguments('-fschedule-insns', '-fsched-pressure')
  isas += {
    'avx2': ['-DSIMD_BYTES=32', '-mavx2', '-mfma'],
    'avx512': ['-DSIMD_BYTES=64', '-mfma', '-mavx512dq', '-mavx512bw', '-mavx512vl',
               '-mavx512vnni'] + interleaving,
  }
endif

# By a suffix such as avx2_f32.
simd_variants = {}
foreach isa, flags : isas
  foreach bits : ['32', '64']
    simd_variants += {isa + '_f' + bits: flags + ['-DREAL_BITS=' + bits, '-ffp-contract=fast']}
  endforeach
endforeach
