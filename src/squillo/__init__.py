"""A vocal coach that listens to singing, alone or inside a band."""
