"""The benchmarks, and what the tests share with them: commands, machines, compilers and workloads."""
