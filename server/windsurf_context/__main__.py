from windsurf_context.cli import main

main(prog_name="windsurf-context")
