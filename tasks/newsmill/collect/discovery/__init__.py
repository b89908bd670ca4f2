"""Link discovery in feeds, sitemaps and front pages."""
