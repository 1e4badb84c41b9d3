"""Raw taps to counts, trips and transfers, in bounded memory."""
