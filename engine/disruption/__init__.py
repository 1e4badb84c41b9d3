"""What a fault does to riders, and what helps. Start at `simulator.py`."""
