"""BGCA (Deng et al., ACL 2023). Start at `method`, which is the paper's section 4."""
