package dev.screed.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Seals a journal's entries, which hold table properties, column bounds and the keys of encrypted
 * files. Only the job has it, so no other run can read an entry, and a torn one does not open.
 */
public final class JournalKey implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int KEY_BYTES = 32;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final byte[] secret = new byte[2 * KEY_BYTES];

  public JournalKey() {
    new SecureRandom().nextBytes(secret);
  }

  /** Equal entries give equal bytes, so that writers who race for a name cannot mix theirs up. */
  byte[] seal(String name, byte[] plain) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(secret, KEY_BYTES, KEY_BYTES, mac.getAlgorithm()));
    mac.update((name + "/").getBytes(UTF_8));
    byte[] nonce = Arrays.copyOf(mac.doFinal(plain), NONCE_BYTES);
    return ArrayUtils.addAll(nonce, cipher(Cipher.ENCRYPT_MODE, name, nonce).doFinal(plain));
  }

  byte[] open(String name, byte[] sealed) throws GeneralSecurityException {
    return cipher(Cipher.DECRYPT_MODE, name, sealed)
        .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
  }

  private Cipher cipher(int mode, String name, byte[] startsWithNonce)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(secret, 0, KEY_BYTES, "AES"),
        new GCMParameterSpec(TAG_BITS, startsWithNonce, 0, NONCE_BYTES));
    cipher.updateAAD(name.getBytes(UTF_8));
    return cipher;
  }
}
