"""The render stage: data.json in; print-ready PDFs and pictures out."""
