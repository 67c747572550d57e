"""What people read: the closing summary and report.html."""
