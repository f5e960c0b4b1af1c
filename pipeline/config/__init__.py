"""What people and the machine provide: corrections, games, sizes and system programs."""
