"""The machine: its instruction set, threads and memory."""
