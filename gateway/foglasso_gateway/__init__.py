"""The gateway: reads sensors, buffers them, answers the rounds and forwards what was chosen."""
