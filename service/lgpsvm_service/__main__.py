from lgpsvm_service.cli import main

main()
