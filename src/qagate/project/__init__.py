"""Finds the policy and the inputs, and builds the engine's request."""
