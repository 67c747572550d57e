"""What makes a good translation, and the files in which users correct one."""
