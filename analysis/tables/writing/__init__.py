"""Writing tables as CSV and XLSX."""
