"""assay beside the tools that people use today. scripts/benchmark runs it."""
