"""Looking around without asking: what needs attention, boards, and the sources behind citations."""
