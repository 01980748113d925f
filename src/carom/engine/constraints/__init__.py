"""What contacts and joints share: softness, solver bodies and impact rows."""
