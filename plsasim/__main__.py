from plsasim.cli import main

main()
