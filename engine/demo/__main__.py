"""`python -m engine.demo` rebuilds `sample_data/` in a checkout."""

from pathlib import Path

from engine.demo.build import write_sample_data

write_sample_data(Path("sample_data"))
