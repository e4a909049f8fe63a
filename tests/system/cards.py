"""A host with several cards, which are simulated although the plug-in takes them for real."""

MODE_OFFSET = 332  # of m_header.m_mode in an xclbin
HW_EMU = 4


def stand_in_host(prefix, folder, cards, library="libxrt_core.so.2", for_emulation=False):
    """Returns an xclbin, and an environment in which the simulator is the vendor's library."""
    simulator = prefix / "lib/svmpool/sim"
    (folder / library).symlink_to(simulator / "simulated-card.so")
    for card in range(cards):
        (folder / str(card)).touch()
    xclbin = bytearray((simulator / "simulated-card.xclbin").read_bytes().replace(
        b"svmpool_simulated_card", b"xilinx_u200_stand_in_1"))
    xclbin[MODE_OFFSET] = HW_EMU if for_emulation else 0
    (folder / "card.xclbin").write_bytes(xclbin)
    return folder / "card.xclbin", {"LD_LIBRARY_PATH": str(folder), "SVMPOOL_SIM_HOST": str(folder)}
