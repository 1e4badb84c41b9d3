"""The transfer-learning LSTM: section flows during a fault, learned from very few faults."""
