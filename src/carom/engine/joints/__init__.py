"""Joints. Each kind gives only its Jacobian and its traits; one solver serves them all."""
