// Instructions on runs of consecutive registers.
