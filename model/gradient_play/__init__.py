"""Gradient play on random networks with dynamic populations (Al Taha, Rokade and Parise 2024)."""
