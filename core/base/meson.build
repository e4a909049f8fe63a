# The solver stands on this alone, which needs no GLib.
fault_sources = files('fault.c')
base_sources = files('json_text.c', 'matrix.c', 'number_scan.c', 'number_text.cpp', 'warning.c')
