from recspread.cli import main

main()
