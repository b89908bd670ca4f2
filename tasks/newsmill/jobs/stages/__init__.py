"""One module for each stage of `newsmill.jobs.pipeline`, implementing `StageImplementation`."""
