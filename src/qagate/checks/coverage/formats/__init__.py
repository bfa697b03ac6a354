"""One adapter for each coverage format."""
