"""Scans: what linters and security scanners found, from SARIF."""
