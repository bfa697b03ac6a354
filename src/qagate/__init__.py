"""A release gate: is there evidence that this exact code may ship?

The Python interface is `qagate.api`. Nothing is imported here, so that the pytest plugin and each
command pay only for what they use.
"""

__version__ = "0.2.0"
