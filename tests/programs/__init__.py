"""Tests that compile whole programs and run them."""
