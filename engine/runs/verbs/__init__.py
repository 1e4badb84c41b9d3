"""What Faregate does, on DataFrames. The command line and `import faregate` both call these."""
