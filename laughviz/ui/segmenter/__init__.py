"""The parts of the Segmenter page. They only draw: `project.runs` does the work."""
