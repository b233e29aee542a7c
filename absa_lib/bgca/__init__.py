"""BGCA (Deng et al., ACL 2023). `pipeline` is the method on one page: start there."""
