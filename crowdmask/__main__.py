from crowdmask.cli.main import main

main()
