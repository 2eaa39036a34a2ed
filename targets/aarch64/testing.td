// How `pleat-target test` runs the instructions.
