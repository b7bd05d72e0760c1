"""Task files: TOML, validated. Nothing heavy is imported, so mistakes are reported at once."""
