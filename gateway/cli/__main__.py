from factdesk.gateway.cli.main import main

main()
