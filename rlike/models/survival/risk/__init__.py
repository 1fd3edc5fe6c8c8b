"""Who is at risk and when: what every survival analysis starts from."""
