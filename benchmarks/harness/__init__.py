"""What the benchmarks share: throwaway servers, a load driver, and projects to measure on."""
