import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { request } from "../api/client";
import { say } from "../language/language";
import { Show, useLoad } from "./loading";

function Content({ file, name }: { file: Blob; name: string }): VNode | null {
  const [url, setUrl] = useState("");
  useEffect(() => {
    const made = URL.createObjectURL(file);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);
  if (!url) return null;
  // A PDF may have scripts, so it is never opened under the console's origin.
  return <>
    {file.type.startsWith("image/") && <img src={url} alt={name} />}
    <a href={url} download={name}>{say("Download", "Descarregar")} {name}</a>
  </>;
}

/** A file that an applicant has uploaded. */
export function Document({ id, name }: { id: string; name: string }): VNode {
  const file = useLoad(id, async () => (await request(`/v1/files/${id}/content`)).blob());
  return <figure><Show of={file}>{(blob) => <Content file={blob} name={name} />}</Show></figure>;
}
