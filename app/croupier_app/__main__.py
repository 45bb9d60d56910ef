from croupier_app.cli import main

main()
