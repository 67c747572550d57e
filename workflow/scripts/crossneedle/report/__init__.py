"""What people read and share: summary, report, figures, LaTeX and export."""
